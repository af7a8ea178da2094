apiVersion: v1
kind: Service
metadata:
  name: facteur
spec:
  selector:
    app: facteur
  ports:
    # By the name and the protocol, a mesh knows to balance each call and not each connection.
    - name: grpc
      appProtocol: grpc
      port: 50051
      targetPort: grpc
